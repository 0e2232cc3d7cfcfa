/* Moves the counter files of finished runs from the output folder to earlier/. With a keeper, package outdir does this. */
#ifndef GOMON_EARLIER_H
#define GOMON_EARLIER_H

/* Moves this rank's files, and for rank 0 those of ranks beyond this run's size. */
void earlier_clear_output(void);

/* Moves the file at path, if it is of a run that ended. */
void earlier_vacate(const char *path);

#endif
