bin_rettoken_SOURCES += \
	loader/campaign/campaign.c loader/campaign/campaign.h \
	loader/campaign/status.c
