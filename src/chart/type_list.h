/* The chart types, in the order that callers see.  Each is defined in types/NAME.c. */
#ifndef READ_ONLY_TYPE
#define READ_ONLY_TYPE(name)
#endif

CHART_TYPE(xy)
CHART_TYPE(table)
CHART_TYPE(pie)
CHART_TYPE(big_number)
CHART_TYPE(pivot_table)
CHART_TYPE(funnel)
CHART_TYPE(mixed_timeseries)
CHART_TYPE(histogram)
CHART_TYPE(box_plot)
CHART_TYPE(waterfall)
CHART_TYPE(gauge)
CHART_TYPE(treemap_v2)
CHART_TYPE(bubble_v2)
CHART_TYPE(sunburst)
CHART_TYPE(heatmap_v2)
CHART_TYPE(radar)
CHART_TYPE(sankey_v2)
CHART_TYPE(handlebars)
CHART_TYPE(bullet)
CHART_TYPE(country_map)
CHART_TYPE(world_map)
CHART_TYPE(gantt)

/* These can be read, but not made. */
READ_ONLY_TYPE(cartodiagram)
READ_ONLY_TYPE(graph)
READ_ONLY_TYPE(pop_kpi)
READ_ONLY_TYPE(tree)
READ_ONLY_TYPE(word_cloud)

/* In types/legacy_series.c. */
READ_ONLY_TYPE(legacy_line)
READ_ONLY_TYPE(legacy_bar)
READ_ONLY_TYPE(legacy_area)
READ_ONLY_TYPE(time_pivot)
READ_ONLY_TYPE(partition)
READ_ONLY_TYPE(time_table)
READ_ONLY_TYPE(cal_heatmap)
READ_ONLY_TYPE(paired_ttest)
READ_ONLY_TYPE(event_flow)

/* In types/legacy_groups.c. */
READ_ONLY_TYPE(dist_bar)
READ_ONLY_TYPE(legacy_bubble)
READ_ONLY_TYPE(chord)
READ_ONLY_TYPE(legacy_heatmap)
READ_ONLY_TYPE(legacy_sankey)
READ_ONLY_TYPE(para)
READ_ONLY_TYPE(legacy_histogram)

/* In types/legacy_tiles.c. */
READ_ONLY_TYPE(mapbox)
READ_ONLY_TYPE(deck_shapes)
READ_ONLY_TYPE(deck_cells)

#undef CHART_TYPE
#undef READ_ONLY_TYPE
