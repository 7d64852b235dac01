# Sequences, scorings and file formats: the part of the workload that needs no device.
