// Removes a test's folder with all that is in it.
#pragma once

#include <ftw.h>
#include <stdio.h>

static inline int remove_tree_entry(const char *path, const struct stat *status, int kind,
                                    struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static inline void remove_tree(const char *folder) {
  nftw(folder, remove_tree_entry, 8, FTW_DEPTH | FTW_PHYS);
}
