// The host writes to some pages of managed memory between launches. Each kernel then finds as many
// pages on the host as its name says, whatever the size of the host's own pages.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PAGES = 40, PAGE = 4096, WORDS = PAGE / sizeof(int) };

#define TOUCHES_EVERY_PAGE(name)                                                                   \
    __global__ void name(int *words) {                                                             \
        words[threadIdx.x * WORDS] = 1;                                                            \
    }
TOUCHES_EVERY_PAGE(new_40)
TOUCHES_EVERY_PAGE(read_0)
TOUCHES_EVERY_PAGE(scattered_4)
TOUCHES_EVERY_PAGE(filled_3)
TOUCHES_EVERY_PAGE(from_a_file_2)
TOUCHES_EVERY_PAGE(atomic_1)

static void launch(void (*kernel)(int *), int *words) {
    kernel<<<1, PAGES>>>(words);
    cudaDeviceSynchronize();
}

int main(int argc, char **) {
    int *words, *device, on_the_stack = 0;
    cudaMallocManaged(&words, PAGES * PAGE);
    launch(new_40, words);

    int sum = 0;
    for (int page = 0; page < PAGES; page++) {
        sum += words[page * WORDS];
    }
    launch(read_0, words);

    words[1 * WORDS] = words[2 * WORDS] = words[17 * WORDS] = words[39 * WORDS] = 1; // As it was.
    launch(scattered_4, words);

    memset(words + 15 * WORDS, 1, 3 * PAGE); // Not 0: qemu 7.2 misplaces the faults of DC ZVA.
    launch(filled_3, words);

    int zeros = open("/dev/zero", O_RDONLY);
    long got = read(zeros, words + 5 * WORDS, PAGE) + read(zeros, words + 6 * WORDS, 8);
    launch(from_a_file_2, words);

    __atomic_fetch_add(words + 9 * WORDS, 1, __ATOMIC_SEQ_CST);
    launch(atomic_1, words);

    cudaMalloc(&device, sizeof *device);
    cudaMemcpy(device, &sum, sizeof sum, cudaMemcpyHostToDevice);
    cudaMemcpy(&on_the_stack, device, sizeof sum, cudaMemcpyDeviceToHost);
    printf("%d %ld\n", on_the_stack, got);

    if (argc > 1) { // Two accesses to words that the kernel leaves alone, and then a mistake.
        new_40<<<1, PAGES>>>(words);
        words[3 * WORDS + 1] = 7;
        printf("%d\n", words[3 * WORDS + 1]);
        words[3 * WORDS] = 2; /* EARLY */
        cudaDeviceSynchronize();
    }
    cudaFree(device);
    cudaFree(words);
}
