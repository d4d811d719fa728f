// What the command line asks lesson 07 to search, and what becomes of the answer.
#pragma once

#include "../distance_search.h"
#include "vectors.h"

typedef struct Job {
    Vectors base, queries;
    size_t k;
    bool from_file;
    bool queries_from_base; // They are rows first_query, first_query + 1 and so on, wrapping round.
    size_t first_query;
    const char *out;
} Job;

extern const Flag JOB_FLAGS[];

// Reads or makes the vectors, or refuses. It needs no GPU.
Job job_load(const Options *options);
void job_free(Job *job);

// output.c
// Refuses now what could only fail after the search.
void job_check_out(const char *out, const char *base, const char *queries);

// Writes --out, and adds the first neighbours and the labels' score to the report.
void job_deliver(const Job *job, const Neighbour *nearest, Report *report);
