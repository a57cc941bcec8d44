typedef enum {
    DEMO_OK = 0,
    /** The \p input was "odd"; see ::demoRun. */
    DEMO_ODD = 3,
    DEMO_SILENT = 4
} demoStatus;

/**
 * \brief Runs it.
 * \return ::DEMO_OK, ::DEMO_ODD
 * \sa ::demoCount
 */
demoStatus demoRun(int input);
int demoCount(void);
void demoReset(void);
