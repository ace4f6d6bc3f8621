// Preloaded into the test cluster, so that nothing in it listens beyond this machine. Hadoop has no
// setting for the address of the shuffle service or of a job's master: they bind to all addresses.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>

int bind(int socket, __CONST_SOCKADDR_ARG given, socklen_t size) {
  int (*real)(int, const void*, socklen_t) = dlsym(RTLD_NEXT, "bind");
  if (given.__sockaddr__->sa_family != AF_INET) return real(socket, given.__sockaddr__, size);
  struct sockaddr_in address = *given.__sockaddr_in__;
  if (address.sin_addr.s_addr == htonl(INADDR_ANY)) address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return real(socket, &address, sizeof address);
}
