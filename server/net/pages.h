// Pages and their files: those compiled into the binary, and those in a challenge's `page` folder.
#pragma once

#include "net/http.h"

void respond_embedded_as(Request *request, int status, const char *path);
// `folder` is as in Challenge.page. Only files of the kinds that pages are made of are served.
void respond_page_file(Request *request, const char *folder, const char *path);
