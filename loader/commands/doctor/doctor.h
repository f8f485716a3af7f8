/* `rettoken doctor`: say what works on this machine or with a program, and why not. */
#ifndef RETTOKEN_LOADER_COMMANDS_DOCTOR_DOCTOR_H
#define RETTOKEN_LOADER_COMMANDS_DOCTOR_DOCTOR_H

/* `words` are those after "doctor", up to a null pointer. */
int doctor_command(char **words);

#endif
