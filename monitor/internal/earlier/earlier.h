/* Moves the raw counters of runs that ended to earlier/, as package outdir does for a keeper. */
#ifndef GOMON_EARLIER_H
#define GOMON_EARLIER_H

/* Moves this rank's files, and for rank 0 those of ranks that the run lacks. */
void earlier_clear_output(void);

/* Moves the file at path, if it is of a run that ended. */
void earlier_vacate(const char *path);

#endif
