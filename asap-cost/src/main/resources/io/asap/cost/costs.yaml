version: 1

# The price of memory. It is a choice, and is not measured.
cores_per_gib: 0.11
# To find an arriving sample's series, store it, and free it later
take_sample_nanos: 144
# What that takes besides if the series has left the processor's cache
cold_series_nanos: 241
# To check an arriving row of a table, store it if need be, and free it later
take_row_nanos: 102
# To find the state of an arriving sample in a chain
push_nanos: 76.5
# To do so for a row of a table
push_row_nanos: 132
# To find a range of times in a stored series
seek_nanos: 8.02
# To read a stored sample
sample_nanos: 0.814
# To unpack a sample
unpack_nanos: 5.97
# To read a stored row
stored_row_nanos: 9.04
# To filter or relabel the samples of a series
series_nanos: 130
# To pass a row through an operator, or to test one condition
row_nanos: 51.2
# To compute an expression
expression_nanos: 35.5
# To look a key up
lookup_nanos: 80.6
# To look a set of labels up
labels_lookup_nanos: 288
# To add a key to a grouping
group_nanos: 10.2
# To join a row
join_nanos: 394
# To compare two rows in a sort
compare_nanos: 55.1
# To run an operator, whatever its input
operator_nanos: 294
# To open a window of a chain, and evict it later
open_window_nanos: 1740
# To merge a window, whatever it holds
visit_window_nanos: 62.1
# A series with its labels
series_bytes: 642
# A packed sample
sample_bytes: 2.76
# What one of the newest samples of a series takes besides
recent_sample_bytes: 15.7
# A stored row without its values
row_bytes: 28.5
# A number in a row
number_bytes: 38.3
# A text in a row
text_bytes: 62.1
# A key of a chain
key_bytes: 112
# An empty window
window_bytes: 210

# By family. A state that is still a list costs by the item, a full one by the byte.
count.open_nanos: 13.1
count.add_nanos: 7.89
count.merge_nanos: 14
count.read_nanos: 13.5

sum.open_nanos: 17.8
sum.add_nanos: 10.1
sum.merge_nanos: 18.6
sum.read_nanos: 15.4

integer-sum.open_nanos: 14.5
integer-sum.add_nanos: 3.34
integer-sum.merge_nanos: 15.6
integer-sum.read_nanos: 15.2

decimal-sum.open_nanos: 39.3
decimal-sum.add_nanos: 18.8
decimal-sum.merge_nanos: 29.9
decimal-sum.read_nanos: 19.7

min-max.open_nanos: 16.3
min-max.add_nanos: 12.4
min-max.merge_nanos: 23.4
min-max.read_nanos: 14.6

object-min-max.open_nanos: 32.8
object-min-max.add_nanos: 16
object-min-max.merge_nanos: 37.7
object-min-max.read_nanos: 20

variance.open_nanos: 18.5
variance.add_nanos: 11.3
variance.merge_nanos: 18.2
variance.read_nanos: 14.4

decimal-variance.open_nanos: 52.5
decimal-variance.add_nanos: 26.6
decimal-variance.merge_nanos: 36
decimal-variance.read_nanos: 212

first-last.open_nanos: 15.6
first-last.add_nanos: 8.27
first-last.merge_nanos: 14.2
first-last.read_nanos: 14.7

current.open_nanos: 15.6
current.add_nanos: 8.53
current.merge_nanos: 21.6
current.read_nanos: 14.7

rate.open_nanos: 19.5
rate.add_nanos: 9.23
rate.merge_nanos: 15.9
rate.read_nanos: 31

changes.open_nanos: 17.8
changes.add_nanos: 9.79
changes.merge_nanos: 16.4
changes.read_nanos: 12.5

last-two.open_nanos: 18.2
last-two.add_nanos: 10.3
last-two.merge_nanos: 17.8
last-two.read_nanos: 22.2

regression.open_nanos: 22.9
regression.add_nanos: 13.4
regression.merge_nanos: 21.9
regression.read_nanos: 14

all-numbers.open_nanos: 44.7
all-numbers.add_nanos: 22.4
all-numbers.add_item_nanos: 22.5
all-numbers.merge_nanos: 41.9
all-numbers.merge_item_nanos: 2.59
all-numbers.read_nanos: 35.6
all-numbers.read_item_nanos: 19.3

all-objects.open_nanos: 46.3
all-objects.add_nanos: 18.1
all-objects.add_item_nanos: 20
all-objects.merge_nanos: 60.2
all-objects.merge_item_nanos: 1.97
all-objects.read_nanos: 150
all-objects.read_item_nanos: 22.2

distinct-values.open_nanos: 134
distinct-values.add_nanos: 49.8
distinct-values.add_item_nanos: 96.9
distinct-values.merge_nanos: 166
distinct-values.merge_item_nanos: 117
distinct-values.read_nanos: 20.3
distinct-values.read_item_nanos: 0.102

all-rows.open_nanos: 72
all-rows.add_nanos: 46.2
all-rows.add_item_nanos: 47
all-rows.merge_nanos: 60.5
all-rows.merge_item_nanos: 2.29
all-rows.read_nanos: 34.3
all-rows.read_item_nanos: 2.41

kll.open_nanos: 48.1
kll.add_nanos: 96.5
kll.add_item_nanos: 23.6
kll.merge_nanos: 47.8
kll.merge_item_nanos: 4.36
kll.absorb_item_nanos: 80.1
kll.merge_byte_nanos: 6.34
kll.read_nanos: 35.5
kll.read_item_nanos: 24.5
kll.read_byte_nanos: 10.5

ddsketch.open_nanos: 58.4
ddsketch.add_nanos: 38.3
ddsketch.add_item_nanos: 35.9
ddsketch.merge_nanos: 36
ddsketch.merge_item_nanos: 10.6
ddsketch.absorb_item_nanos: 20
ddsketch.merge_byte_nanos: 2.87
ddsketch.read_nanos: 144
ddsketch.read_item_nanos: 18.5
ddsketch.read_byte_nanos: 1.53

hll.open_nanos: 141
hll.add_nanos: 56.9
hll.add_item_nanos: 89
hll.merge_nanos: 80.5
hll.merge_item_nanos: 70.1
hll.absorb_item_nanos: 26.7
hll.merge_byte_nanos: 0.265
hll.read_nanos: 19.8
hll.read_item_nanos: 0.126
hll.read_byte_nanos: 1.97

theta.open_nanos: 157
theta.add_nanos: 105
theta.add_item_nanos: 89.9
theta.merge_nanos: 83.4
theta.merge_item_nanos: 67.9
theta.absorb_item_nanos: 32.4
theta.merge_byte_nanos: 4.11
theta.read_nanos: 19.9
theta.read_item_nanos: 0.14
theta.read_byte_nanos: 2.25

count-min.open_nanos: 451
count-min.add_nanos: 747
count-min.add_item_nanos: 237
count-min.merge_nanos: 0
count-min.merge_item_nanos: 0
count-min.merge_byte_nanos: 0
count-min.read_nanos: 368
count-min.read_item_nanos: 121
count-min.read_byte_nanos: 1.16

frequent-items.open_nanos: 271
frequent-items.add_nanos: 111
frequent-items.add_item_nanos: 73.9
frequent-items.merge_nanos: 125
frequent-items.merge_item_nanos: 36.1
frequent-items.absorb_item_nanos: 68.5
frequent-items.merge_byte_nanos: 0.783
frequent-items.read_nanos: 261
frequent-items.read_item_nanos: 79.1
frequent-items.read_byte_nanos: 0.378
