"""The OS::Aodh types."""

from . import rules

TYPES = [
    rules.CompositeAlarm,
    rules.EventAlarm,
    rules.GnocchiAggregationByMetricsAlarm,
    rules.GnocchiAggregationByResourcesAlarm,
    rules.GnocchiResourcesAlarm,
    rules.LBMemberHealthAlarm,
    rules.PrometheusAlarm,
    rules.ThresholdAlarm,
]
