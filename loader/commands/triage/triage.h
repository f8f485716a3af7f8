/* `rettoken triage`: replay crashes, and group them into bugs. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_TRIAGE_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_TRIAGE_H

/* The exit statuses of triage and fuzz. */
enum {
  STATUS_CLEAN,
  STATUS_BUGS,
  STATUS_TROUBLE,     /* the command could not do its work */
  STATUS_UNCONFIRMED, /* no bug, but some inputs were skipped, or stay unconfirmed */
};

/* `words` are those after "triage", up to a null pointer. */
int triage_command(char **words);

/* The same at the end of a campaign, which has checked its command already. */
int triage_after_campaign(char **words);

#endif
