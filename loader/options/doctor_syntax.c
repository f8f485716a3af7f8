#include "options/doctor_syntax.h"

#include "util/util.h"

static const struct option_row doctor_rows[] = {
    [DOCTOR_INPUT] = {'i', "input", "FILE", NULL,
                      "A typical input for the program's trial runs. Without it, they get one line "
                      "of text."},
    [DOCTOR_SOCKET] = {0, "socket", "SOCKET", NULL,
                       "Try a server, with the input as the data of one client of tcp:PORT, "
                       "udp:PORT or unix:PATH."},
};

const struct syntax doctor_syntax = {
    "doctor",
    "[OPTION]... [--] [PROGRAM [ARGUMENT]...]",
    "Say what works on this machine, and why not. With PROGRAM, say how that was\n"
    "built and how it would be fuzzed. @@ in an argument stands for the input file.",
    WORDS_START_PROGRAM,
    doctor_rows,
    LENGTH_OF(doctor_rows)};
