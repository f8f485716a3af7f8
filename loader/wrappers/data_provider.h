/* Where the system keeps libFuzzer's FuzzedDataProvider.h. See data_provider_stub.h. */
#ifndef RETTOKEN_LOADER_WRAPPERS_DATA_PROVIDER_H
#define RETTOKEN_LOADER_WRAPPERS_DATA_PROVIDER_H

/* The path of the newest one, or NULL. It is looked up at each compilation, so the package may be
 * installed or upgraded after rettoken. */
const char *find_data_provider(void);

#endif
