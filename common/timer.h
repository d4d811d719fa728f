// The timer.
//
//     Timer timer = timer_new(options.repeat);
//     while (timer_wants_more(&timer)) {
//         timer_start(&timer);
//         launch_something();
//         timer_stop(&timer);
//     }
//     printf("%f ms\n", timer_median_ms(&timer));
//
// A launch returns before its kernel has run, so a host clock round it measures nothing useful.
// The timer puts two events in the GPU's queue instead, and the GPU notes when it reaches each.
#pragma once

#include <cuda_runtime.h>
#include <stdbool.h>

enum { TIMER_MAX_RUNS = 1000 };

typedef struct Timer {
    int repeat; // Runs to time. 0 means 20, or as few as 3 if they are slow.
    int warm_ups_left;
    int runs;
    float ms[TIMER_MAX_RUNS];
    double total_ms;
    cudaEvent_t start, stop;
} Timer;

Timer timer_new(int repeat);
bool timer_wants_more(const Timer *timer);
void timer_start(Timer *timer);
void timer_stop(Timer *timer);

// In place of timer_start and timer_stop, for a run that was timed some other way.
void timer_add(Timer *timer, double ms);

// The median ignores the odd run that something else disturbed; a mean would not.
// NaN if nothing was timed, as on the simulator.
double timer_median_ms(const Timer *timer);

// For work that the host waits for. Only the difference between two readings has a meaning.
double host_clock_ms(void);
