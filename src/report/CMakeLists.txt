target_sources(pith_io_objects PRIVATE
  report.c survey.c
  chart.c html.c sheet.c style.c
  columns.c comparison.c map.c nearness.c pairs.c pictures.c rows.c samples.c summary.c training.c units.c)
