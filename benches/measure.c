// measure REPORT SECONDS COMMAND...: runs the command, cut off after SECONDS, and writes its exit code
// (a signal is negative), CPU seconds, wall seconds and peak bytes to REPORT.
//
// A child's peak memory starts at that of the process that forked it, so the parent must be tiny.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
enum { BYTES_PER_UNIT = 1 };
#else
enum { BYTES_PER_UNIT = 1024 };
#endif

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

int main(int count, char **arguments) {
    if (count < 4) {
        fputs("usage: measure REPORT SECONDS COMMAND...\n", stderr);
        return 2;
    }
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        alarm(atoi(arguments[2]));
        execvp(arguments[3], arguments + 3);
        perror(arguments[3]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        perror("measure");
        return 2;
    }
    double wall = now() - start;
    FILE *report = fopen(arguments[1], "w");
    if (!report) {
        perror(arguments[1]);
        return 2;
    }
    fprintf(report, "%d %f %f %lld\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
            seconds(usage.ru_utime) + seconds(usage.ru_stime), wall, (long long)usage.ru_maxrss * BYTES_PER_UNIT);
    return fclose(report) != 0;
}
