// The heddle command.

#include "heddle/Driver/Driver.h"

int main(int argc, char **argv) { return heddle::runCommand(argc, argv); }
