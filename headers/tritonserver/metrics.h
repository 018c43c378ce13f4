/* Metrics */

typedef enum { TRITONSERVER_METRIC_PROMETHEUS = 0 } TRITONSERVER_MetricFormat;
typedef enum {
    TRITONSERVER_METRIC_KIND_COUNTER = 0, TRITONSERVER_METRIC_KIND_GAUGE = 1,
    TRITONSERVER_METRIC_KIND_HISTOGRAM = 2
} TRITONSERVER_MetricKind;

TRITONSERVER_Error *TRITONSERVER_ServerMetrics(TRITONSERVER_Server *, TRITONSERVER_Metrics **);
TRITONSERVER_Error *TRITONSERVER_MetricsFormatted(
    TRITONSERVER_Metrics *, TRITONSERVER_MetricFormat, const char **, size_t *);
TRITONSERVER_Error *TRITONSERVER_MetricsDelete(TRITONSERVER_Metrics *);
TRITONSERVER_Error *TRITONSERVER_MetricFamilyNew(
    TRITONSERVER_MetricFamily **, TRITONSERVER_MetricKind, const char *name,
    const char *description);
TRITONSERVER_Error *TRITONSERVER_MetricFamilyDelete(TRITONSERVER_MetricFamily *);
TRITONSERVER_Error *TRITONSERVER_MetricNew(
    TRITONSERVER_Metric **, TRITONSERVER_MetricFamily *, const TRITONSERVER_Parameter **labels,
    uint64_t count);
TRITONSERVER_Error *TRITONSERVER_MetricDelete(TRITONSERVER_Metric *);
TRITONSERVER_Error *TRITONSERVER_MetricValue(TRITONSERVER_Metric *, double *);
TRITONSERVER_Error *TRITONSERVER_MetricIncrement(TRITONSERVER_Metric *, double);
TRITONSERVER_Error *TRITONSERVER_MetricSet(TRITONSERVER_Metric *, double);
TRITONSERVER_Error *TRITONSERVER_GetMetricFamilyKind(
    TRITONSERVER_MetricFamily *, TRITONSERVER_MetricKind *);
TRITONSERVER_Error *TRITONSERVER_MetricArgsNew(TRITONSERVER_MetricArgs **);
TRITONSERVER_Error *TRITONSERVER_MetricArgsSetHistogram(
    TRITONSERVER_MetricArgs *, const double *buckets, uint64_t buckets_count);
TRITONSERVER_Error *TRITONSERVER_MetricArgsDelete(TRITONSERVER_MetricArgs *);
TRITONSERVER_Error *TRITONSERVER_MetricNewWithArgs(
    TRITONSERVER_Metric **, TRITONSERVER_MetricFamily *, const TRITONSERVER_Parameter **,
    uint64_t label_count, const TRITONSERVER_MetricArgs *);
TRITONSERVER_Error *TRITONSERVER_MetricObserve(TRITONSERVER_Metric *, double);
TRITONSERVER_Error *TRITONSERVER_GetMetricKind(TRITONSERVER_Metric *, TRITONSERVER_MetricKind *);
