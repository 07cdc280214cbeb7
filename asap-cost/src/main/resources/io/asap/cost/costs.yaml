version: 1

# The price of memory. It is a choice, and is not measured.
cores_per_gib: 0.11
# The price of a sealed byte, as a share of that of memory. It is a choice too.
disk_share: 0.02
# The share of a panel's requests that choose new values. It is a guess, and is not measured.
browsed_share: 0.25
# To find an arriving sample's series, store it, and free it later
take_sample_nanos: 134
# What that takes besides if the series has left the processor's cache
cold_series_nanos: 203
# To check an arriving row of a table, store it if need be, and free it later
take_row_nanos: 43.1
# To find the state of an arriving sample or row in a chain
push_nanos: 51.4
# To give a new key a place in a chain, and release it later
chain_key_nanos: 420
# To unpack a stored sample
sample_nanos: 2.65
# To fetch it from a data folder first. Calibration leaves this as it is.
sealed_sample_nanos: 4
# To pass a row or a series through an operator, or to compute an expression on it
row_nanos: 8.93
# To look up the key of a table's row
lookup_nanos: 23.7
# What each column takes besides, if the key has several
key_column_nanos: 36.9
# To add such a key to a grouping
group_nanos: 33.5
# To compare two rows in a sort
compare_nanos: 16.4
# To run an operator, whatever its input
operator_nanos: 243
# To open a window of a chain, and evict it later
open_window_nanos: 1170
# To merge a window, whatever it holds
visit_window_nanos: 24.4
# How many times as long a step of a family takes in a plan as on its own
state_step_factor: 1.07
# A series with its labels
series_bytes: 791
# A packed sample
sample_bytes: 2.99
# A stored row without its values
row_bytes: 27
# A number in a row
number_bytes: 31.4
# A text in a row
text_bytes: 64.5
# A key of a chain
key_bytes: 126
# An empty window
window_bytes: 235
