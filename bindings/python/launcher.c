// The `yoke` and the `yoke-fc` that pip puts on the PATH. Each starts the real command, which lies in the Python
// package beside its libraries. A Python script could do that too, but would take longer to start than a short job
// takes.

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  (void)argc;
  // Where pip may have put the package, relative to the prefix that holds this program.
  static const char* const package_folders[] = {"lib/" YOKE_PYTHON_FOLDER "/site-packages",
                                                "lib64/" YOKE_PYTHON_FOLDER "/site-packages",
                                                "lib/" YOKE_PYTHON_FOLDER "/dist-packages", "lib/python", "."};

  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
    char* name = strrchr(self, '/');
    *name++ = '\0';
    if (strcmp(name, "yoke-fc") != 0) name = "yoke";
    for (size_t i = 0; i < sizeof package_folders / sizeof *package_folders; ++i) {
      char command[3 * PATH_MAX];
      snprintf(command, sizeof command, "%s/../%s/yoke/bin/%s", self, package_folders[i], name);
      execv(command, argv);  // returns only if it fails
    }
  }
  fputs("yoke: the Python package that this command belongs to is missing; install it again with pip\n", stderr);
  return 1;
}
