# The workload of format-1-day.zip, which the first release wrote. Never write that file anew.
statistics:
  summed: {series: 4, scrape_interval: 100ms}
  held: {series: 4, scrape_interval: 100ms}
queries:
  - {name: summed, promql: 'sum_over_time(summed[1d])', every: 10m}
  - {name: held, promql: 'sum_over_time(held[1d])', every: 1m, any_time: true}
