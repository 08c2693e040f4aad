/* Who may read a file. */
#include "os/path.h"
#include "os/win32.h"

#include <aclapi.h>
#include <sddl.h>

/*
 * The user, the system and the administrators may do all, and nothing is inherited from above. The
 * file's owner would not do, since in an elevated prompt that is the group of administrators.
 */
PSECURITY_DESCRIPTOR private_security(void)
{
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    HANDLE token;
    char *id = NULL, rights[256];
    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
        if (GetTokenInformation(token, TokenUser, &user, sizeof user, &(DWORD){ 0 }))
            ConvertSidToStringSidA(user.token.User.Sid, &id);
        CloseHandle(token);
    }
    snprintf(rights, sizeof rights, "D:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)",
             id ? id : "OW");
    LocalFree(id);

    PSECURITY_DESCRIPTOR security = NULL;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorA(rights, SDDL_REVISION_1, &security,
                                                              NULL))
        out_of_memory();
    return security;
}

static bool lets_all_read(ACCESS_ALLOWED_ACE *entry)
{
    static const WELL_KNOWN_SID_TYPE all[] = { WinWorldSid, WinAuthenticatedUserSid,
                                               WinBuiltinUsersSid };
    if (entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE ||
        !(entry->Mask & (FILE_READ_DATA | GENERIC_READ | GENERIC_ALL)))
        return false;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (IsWellKnownSid(&entry->SidStart, all[i]))
            return true;
    return false;
}

bool path_is_private(const char *path)
{
    HANDLE handle = open_for_status(path, READ_CONTROL);
    PSECURITY_DESCRIPTOR security = NULL;
    ACL *list = NULL;
    if (!handle)
        return false;
    if (GetFileType(handle) == FILE_TYPE_DISK)
        GetSecurityInfo(handle, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL, &list, NULL,
                        &security);
    CloseHandle(handle);

    bool is_private = list != NULL;
    void *entry;
    for (DWORD i = 0; is_private && GetAce(list, i, &entry); i++)
        is_private = !lets_all_read(entry);
    LocalFree(security);
    return is_private;
}

void path_make_private(const char *path)
{
    struct arena arena = { 0 };
    PSECURITY_DESCRIPTOR security = private_security();
    SetFileSecurityW(wide_path(&arena, path), DACL_SECURITY_INFORMATION, security);
    LocalFree(security);
    arena_free(&arena);
}
