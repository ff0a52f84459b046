/* A pass through the whole interface on a small joint model, in steps that can each be repeated.
 * It uses no cmocka, so it can run on any thread and in a forked child. */
#pragma once

#include <stdint.h>
#include <tenon.h>

typedef struct {
  const char* threads;
  tenon_progress progress;
  void* context;
  void (*inspect)(const tenon_report* report); /* if not NULL, is shown each report */

  tenon_options* options;
  tenon_table* tables[2];
  tenon_model* model;
  tenon_fit* inla;
  tenon_fit* mcmc;

  uint64_t digest; /* of every result so far */
  tenon_error* error;
} Workflow;

typedef struct {
  const char* name;
  int (*fails)(Workflow* flow); /* and then leaves the workflow's error set */
} Step;

/* The steps before kFirstFit make the model, those before kFirstUse make the fits, and the rest
 * only read them. */
enum { kFirstFit = 3, kFirstUse = 5 };
extern const Step kSteps[];
extern const int kStepCount;

/* Runs the steps from `first` until before `end`. On a failure it prints why, and returns 1. */
int run_steps(Workflow* flow, int first, int end);
void free_workflow(Workflow* flow);
/* The digest of a whole pass, or 0 if it fails. */
uint64_t whole_pass(const char* threads);
