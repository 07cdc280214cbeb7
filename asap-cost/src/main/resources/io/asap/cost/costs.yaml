version: 1

# The price of memory. It is a choice, and is not measured.
cores_per_gib: 0.11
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

# By family. A state that is still a list costs by the item, a full one by the byte.
count.open_nanos: 7.97
count.add_nanos: 4.78
count.merge_nanos: 8.53
count.read_nanos: 9.88

sum.open_nanos: 11.6
sum.add_nanos: 6.22
sum.merge_nanos: 10.8
sum.read_nanos: 11.6

integer-sum.open_nanos: 11.4
integer-sum.add_nanos: 2.46
integer-sum.merge_nanos: 8.44
integer-sum.read_nanos: 12.1

decimal-sum.open_nanos: 25.8
decimal-sum.add_nanos: 13.1
decimal-sum.merge_nanos: 19.3
decimal-sum.read_nanos: 14.5

min-max.open_nanos: 11
min-max.add_nanos: 7.77
min-max.merge_nanos: 12.4
min-max.read_nanos: 12.4

object-min-max.open_nanos: 23.2
object-min-max.add_nanos: 10.4
object-min-max.merge_nanos: 26.5
object-min-max.read_nanos: 15.3

variance.open_nanos: 12.7
variance.add_nanos: 6.47
variance.merge_nanos: 9.89
variance.read_nanos: 10.8

decimal-variance.open_nanos: 44.2
decimal-variance.add_nanos: 22.3
decimal-variance.merge_nanos: 28.6
decimal-variance.read_nanos: 126

first-last.open_nanos: 9.7
first-last.add_nanos: 4.54
first-last.merge_nanos: 8.47
first-last.read_nanos: 10.9

current.open_nanos: 9.78
current.add_nanos: 4.62
current.merge_nanos: 11.7
current.read_nanos: 11.2

rate.open_nanos: 17.1
rate.add_nanos: 6.95
rate.merge_nanos: 10.5
rate.read_nanos: 27.1

changes.open_nanos: 11.7
changes.add_nanos: 5.23
changes.merge_nanos: 10.1
changes.read_nanos: 11

last-two.open_nanos: 11.5
last-two.add_nanos: 5.55
last-two.merge_nanos: 9.59
last-two.read_nanos: 12

regression.open_nanos: 15.4
regression.add_nanos: 7.75
regression.merge_nanos: 12.7
regression.read_nanos: 10.4

all-numbers.open_nanos: 27.2
all-numbers.add_nanos: 13.9
all-numbers.add_item_nanos: 12.8
all-numbers.merge_nanos: 23
all-numbers.merge_item_nanos: 2.53
all-numbers.read_nanos: 21.9
all-numbers.read_item_nanos: 13.8

all-objects.open_nanos: 32.2
all-objects.add_nanos: 13.1
all-objects.add_item_nanos: 12.8
all-objects.merge_nanos: 35.2
all-objects.merge_item_nanos: 1.6
all-objects.read_nanos: 65.3
all-objects.read_item_nanos: 19.3

distinct-values.open_nanos: 61.7
distinct-values.add_nanos: 15.5
distinct-values.add_item_nanos: 41.3
distinct-values.merge_nanos: 56.5
distinct-values.merge_item_nanos: 28.7
distinct-values.read_nanos: 15
distinct-values.read_item_nanos: 0.106

all-rows.open_nanos: 49.1
all-rows.add_nanos: 32.2
all-rows.add_item_nanos: 32.1
all-rows.merge_nanos: 35.5
all-rows.merge_item_nanos: 1.79
all-rows.read_nanos: 22.5
all-rows.read_item_nanos: 2.12

kll.open_nanos: 54.3
kll.add_nanos: 85.4
kll.add_item_nanos: 20
kll.merge_nanos: 38.5
kll.merge_item_nanos: 3.67
kll.absorb_item_nanos: 59.2
kll.merge_byte_nanos: 1.91
kll.read_nanos: 36.5
kll.read_item_nanos: 18
kll.read_byte_nanos: 11.1

ddsketch.open_nanos: 32.7
ddsketch.add_nanos: 23.3
ddsketch.add_item_nanos: 17
ddsketch.merge_nanos: 20.4
ddsketch.merge_item_nanos: 5.37
ddsketch.absorb_item_nanos: 9.89
ddsketch.merge_byte_nanos: 0.134
ddsketch.read_nanos: 87.3
ddsketch.read_item_nanos: 13.9
ddsketch.read_byte_nanos: 0.673

hll.open_nanos: 115
hll.add_nanos: 44.5
hll.add_item_nanos: 62.1
hll.merge_nanos: 49.1
hll.merge_item_nanos: 47.6
hll.absorb_item_nanos: 19.6
hll.merge_byte_nanos: 0.0404
hll.read_nanos: 11.6
hll.read_item_nanos: 0.1
hll.read_byte_nanos: 1.67

theta.open_nanos: 130
theta.add_nanos: 98.7
theta.add_item_nanos: 71.6
theta.merge_nanos: 66.5
theta.merge_item_nanos: 56.5
theta.absorb_item_nanos: 24.8
theta.merge_byte_nanos: 2.98
theta.read_nanos: 16.4
theta.read_item_nanos: 0.235
theta.read_byte_nanos: 1.68

count-min.open_nanos: 390
count-min.add_nanos: 583
count-min.add_item_nanos: 168
count-min.merge_nanos: 0
count-min.merge_item_nanos: 0
count-min.merge_byte_nanos: 0
count-min.read_nanos: 315
count-min.read_item_nanos: 114
count-min.read_byte_nanos: 0.835

frequent-items.open_nanos: 269
frequent-items.add_nanos: 84.7
frequent-items.add_item_nanos: 57.5
frequent-items.merge_nanos: 80.4
frequent-items.merge_item_nanos: 29.3
frequent-items.absorb_item_nanos: 59.7
frequent-items.merge_byte_nanos: 0.436
frequent-items.read_nanos: 266
frequent-items.read_item_nanos: 56.7
frequent-items.read_byte_nanos: 0.305
