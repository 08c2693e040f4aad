# shellcheck shell=bash
# The jobs of `run` that give one shape at two sizes, to show a step that grows faster than its input.

hard_file() {
    made "$1-$2" ./make_hard "$1" "$2" "$1-$2"
}

# Takes a label, then what `slowest` printed for a tenth of the size and for all of it.
print_growth() {
    echo "${2%% *} $3" | awk -v label="$1" '{
        printf "%-30s %7.3f s %5.0f MiB  %6.1f x a tenth (%s)\n", label, $2, $3 / 1024, $2 / $1, $4 }'
}

# Prints the seconds and peak MiB of the slowest of the commands, then that command.
slowest() {
    local command
    for command; do
        rm -f ours.times
        run_once ours "'${stackdive:?}' $command"
        echo "$(<ours.times) $command"
    done | sort -g | tail -1
}

# grow SHAPE COUNT COMMAND...: each COMMAND on a tenth of COUNT, then on all; @ is the file.
grow() {
    local shape=$1 full=$2 count results=()
    shift 2
    for count in $((full / 10)) "$full"; do
        local file=$shape-$count
        hard_file "$shape" "$count"
        results+=("$(slowest "${@//@/$file}")")
    done
    print_growth "$shape $full" "${results[@]}"
}

# The shapes that would show a quadratic step: ten times the size may take about ten times as long.
# The export is one that shares callers: a format that spells out every stack is itself quadratic.
job_hard() {
    tool make_hard
    local commands=('top @' 'tree @' 'tree @ --invert' "callers @ '*Main*'" 'summary @' 'diff @ @'
        'tree @ --unique='{first,subtree,sibling,adopt} 'export @ --to perfview'
        "top @ '*a*a*a*a*b'") shape count
    for shape in {folded,calls}-children {calls,etl,nettrace}-threads etl-{methods,waiting} \
        {folded,calls}-depth folded-letters; do
        case $shape in
        *-depth) count=100000 ;;
        *-letters) count=10000 ;;
        *) count=1000000 ;;
        esac
        grow "$shape" $count "${commands[@]}"
        run_once ours "'${stackdive:?}' top $shape-$count --format json"
        agree "the total of $shape" "$(our_total)" $count 1e-6
    done

    for count in 1000 10000; do
        ./make_hard region-definitions $count "etl-regions-$count.xml"
    done
    grow etl-regions 10000 'regions @ --regions @.xml --format csv'
    agree "the number of regions that were found" "$(grep -c 'Region[0-9]*,20,' ours.out)" 10000
}

# grow_table SHAPE COUNT ROWS PATTERN COMMAND: PATTERN must match ROWS rows of the whole table.
grow_table() {
    grow "$1" "$2" "$5 --format csv --unlimited"
    agree "the number of rows of '$5' on $1" "$(grep -c -- "$4" ours.out)" "$3"
}

# grow_findings SHAPE COUNT KIND: one of the findings must be of that kind.
grow_findings() {
    grow "$1" "$2" 'summary @ --format json'
    agree "whether $1 has a finding of the kind $3" "$(grep -c -m1 "\"kind\": \"$3\"" ours.out)" 1
}

grow_folder() {
    local full=$1 count results=()
    hard_file nettrace-deadlock 10
    for count in $((full / 10)) "$full"; do
        mkdir -p "traces-$count"
        seq -f "traces-$count/%g.nettrace" "$count" |
            xargs -n 500 sh -c 'tee "$@" <nettrace-deadlock-10 >/dev/null' tee
        results+=("$(slowest "traces traces-$count --format csv --unlimited")")
    done
    print_growth "traces $full" "${results[@]}"
    agree "the number of stuck traces" "$(grep -c ,stuck, ours.out)" "$full"
}

# Each table and kind of finding, on a trace with far more of what it lists than a usual one has.
job_tables() {
    tool make_hard
    local n=100000 threads=20000 shape count
    for shape in nettrace-{waits,unlogged,deadlock}; do
        grow_table "$shape" $threads $threads Program.Method 'threads @'
        grow_table "$shape" $threads $threads '^app!Program.Method' 'waits @'
    done
    grow_table nettrace-waits $threads $((10 * threads)) Monitor.Enter 'timeline @'
    grow_findings nettrace-waits $threads lock
    grow_findings nettrace-unlogged $threads lock
    grow_findings nettrace-deadlock $threads stuck
    grow_table etl-switches $n $((n / 10)) Program.Method 'threads @'
    grow_table etl-switches $n $n '^app!Program.Method' 'waits @'
    grow_findings etl-switches $n wait

    grow_table nettrace-requests 500000 500000 /item/ 'operations @ --by instance'
    grow_table nettrace-routes $n $n '^2,.*GET /word' 'operations @'
    grow_table nettrace-routes $n $n 'GET /word' 'top @ --source activities'
    grow_findings nettrace-routes $n slow-call

    grow_table nettrace-gcs $n $n AllocSmall 'gcs @'
    grow_findings nettrace-gcs $n gc
    grow_table nettrace-throws $n $n Failure 'exceptions @'
    grow_findings nettrace-throws $n exceptions
    grow_table nettrace-counters $n $n counter- 'counters @'
    grow_table etl-methods $((5 * n)) $((5 * n)) Method 'timeline @'

    for count in $((5 * n / 10)) $((5 * n)); do
        mkdir -p "nettrace-lines-$count.symbols"
        ./make_hard lines-pdb $count "nettrace-lines-$count.symbols/app.pdb"
    done
    grow_table nettrace-lines $((5 * n)) $((5 * n)) Program.cs 'lines @ --symbols @.symbols'
    grow_folder 2000
}

# The two sizes differ only in how many distinct frames they have, each with a stack and a sample.
job_frames() {
    tool make_hard
    local shape count=1000000 rounds=$((${rounds:?} < 3 ? rounds : 3))
    for shape in etl-methods {folded,calls}-children {calls,etl,nettrace}-threads; do
        local small=$shape-$((count / 10)) file=$shape-$count
        hard_file "$shape" $((count / 10))
        hard_file "$shape" $count
        compare "diff of $shape" "diff $file $file --format json" top "'$stackdive' top $file"
        agree "the total after in the diff of $shape" "$(our_total)" $count 1e-6
        rm -f ours.times
        run_once ours "'$stackdive' top $small"
        echo "$(<ours.times) $(median peer)" | awk -v label="top of $shape" -v more=$((count * 9 / 10)) \
            '{ printf "%-30s %7.0f bytes a frame\n", label, ($4 - $2) * 1024 / more }'
    done

    hard_file etl-methods $((count / 10))
    for runs in 1 10; do
        mkdir -p "runs-$runs"
        seq -f "runs-$runs/%g.etl" "$runs" | xargs -n 1 ln -f etl-methods-$((count / 10))
    done
    compare "diff of 10 runs a side" "diff runs-10 runs-10" "one a side" "'$stackdive' diff runs-1 runs-1"
}
