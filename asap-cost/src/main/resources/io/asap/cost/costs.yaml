version: 1

# The price of memory. It is a choice, and is not measured.
cores_per_gib: 0.11
# The price of a sealed byte, as a share of that of memory. It is a choice too.
disk_share: 0.02
# The share of a panel's requests that choose new values. It is a guess, and is not measured.
browsed_share: 0.25
# To find an arriving sample's series, store it, and free it later
take_sample_nanos: 126
# What that takes besides if the series has left the processor's cache
cold_series_nanos: 575
# To check an arriving row of a table, store it if need be, and free it later
take_row_nanos: 56.4
# To find the state of an arriving sample in a chain
push_nanos: 18.2
# To do so for a row of a table
push_row_nanos: 92.9
# To give a new key a place in a chain, and release it later
chain_key_nanos: 730
# To find a range of times in a stored series
seek_nanos: 65.1
# What that takes besides if the series has left the processor's cache
cold_seek_nanos: 255
# To read a stored sample
sample_nanos: 0.954
# To unpack a sample
unpack_nanos: 5.24
# To read a stored row
stored_row_nanos: 2.07
# What that takes besides if the row has left the processor's cache
cold_row_nanos: 45.8
# To filter or relabel the samples of a series
series_nanos: 3.69
# To pass a row through an operator, or to test one condition
row_nanos: 21.9
# To compute an expression
expression_nanos: 22.3
# To look a key up
lookup_nanos: 77.2
# To look a set of labels up
labels_lookup_nanos: 143
# To add a key to a grouping
group_nanos: 8.36
# To join a row
join_nanos: 127
# To compare two rows in a sort
compare_nanos: 21.4
# To run an operator, whatever its input
operator_nanos: 148
# To open a window of a chain, and evict it later
open_window_nanos: 1200
# To merge a window, whatever it holds
visit_window_nanos: 45.9
# How many times as long a step of a family takes in a plan as on its own
state_step_factor: 1.85
# A series with its labels
series_bytes: 633
# A packed sample
sample_bytes: 2.96
# What one of the newest samples of a series takes besides
recent_sample_bytes: 15.4
# A stored row without its values
row_bytes: 34.4
# A number in a row
number_bytes: 34.5
# A text in a row
text_bytes: 62.5
# A key of a chain
key_bytes: 127
# An empty window
window_bytes: 210
