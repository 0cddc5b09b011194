#include "common/user.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

bool user_become(uid_t uid)
{
    const struct passwd *const user = getpwuid(uid);

    if (!user)
        errno = ENOENT;
    return user && initgroups(user->pw_name, user->pw_gid) == 0 && setgid(user->pw_gid) == 0 &&
           setuid(uid) == 0;
}
