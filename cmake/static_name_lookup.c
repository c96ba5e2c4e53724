// A static glibc still loads the modules that /etc/nsswitch.conf names, such as `myhostname`. Those belong to the
// machine's glibc and crash beside ours, so lookups are kept to the two services that are built in.
#include <nss.h>

__attribute__((constructor)) static void use_built_in_services(void) {
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
  __nss_configure_lookup("group", "files");
  __nss_configure_lookup("services", "files");
}
