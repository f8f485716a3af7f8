/* Carries out the loader's plan for a program without compiled coverage. */
#ifndef RETTOKEN_TRACING_PLAN_H
#define RETTOKEN_TRACING_PLAN_H

/* Call before the program's own code runs. Without a plan it does nothing. The programs that this
 * one starts see no plan. */
void plan_carry_out(void);

#endif
