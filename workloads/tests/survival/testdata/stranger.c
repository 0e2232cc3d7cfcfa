/* stranger UID ask NAME: as that user, sends an empty request to an abstract socket, and says whether a reply comes.
 * stranger UID listen NAME: listens there instead, and says how much each of two connections brings. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "protocol.h"

int main(int argc, char **argv) {
    if (argc != 4 || setuid(atoi(argv[1])))
        return 9;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + sprintf(address.sun_path + 1, "%.100s", argv[3]);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    char data[4096];
    if (!strcmp(argv[2], "ask")) {
        if (connect(fd, (struct sockaddr *)&address, length))
            return 9;
        send(fd, &(struct request){.version = PROTOCOL_VERSION}, sizeof(struct request), MSG_NOSIGNAL);
        puts(read(fd, data, sizeof data) > 0 ? "answered" : "turned away");
        return 0;
    }
    if (bind(fd, (struct sockaddr *)&address, length) || listen(fd, 8))
        return 9;
    for (int i = 0; i < 2; i++)
        printf("%zd bytes\n", read(accept(fd, NULL, NULL), data, sizeof data));
    return 0;
}
