/* A host that links the library, starts no thread of the library's, and forks. Its own threads must live on. */
#include <omp.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include HEADER
#include "check.h"

static int mine;
#pragma omp threadprivate(mine)

int main(void)
{
    int sum = 0;
    CHECK(P(has_threads)());
    omp_set_dynamic(0);
#pragma omp parallel num_threads(2)
    mine = 1 + omp_get_thread_num();
    if (fork() == 0)
        _exit(0);
    wait(NULL);
#pragma omp parallel num_threads(2) reduction(+ : sum)
    sum += mine;
    printf("%d\n", sum);
}
