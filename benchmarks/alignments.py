"""pm4py's Inductive Miner and alignments, as a peer for checking logs."""

import os

os.environ["PM4PY_SHOW_PROGRESS_BAR"] = "False"

import pm4py
from pm4py.objects.log.obj import Event, EventLog, Trace


def event_log(sequences):
    """`sequences` as pm4py holds them."""
    return EventLog([Trace([Event({"concept:name": s}) for s in case]) for case in sequences])


def mined(sequences, noise_threshold=0.0):
    """The Inductive Miner's process tree."""
    return pm4py.discover_process_tree_inductive(event_log(sequences), noise_threshold)


def fitness(tree, sequences, as_net=False):
    """The fitness of each sequence's optimal alignment. pm4py aligns each variant once.

    Aligning with the tree's Petri net is the usual way. The tree itself is faster.
    """
    model = pm4py.convert_to_petri_net(tree) if as_net else [tree]
    found = pm4py.conformance_diagnostics_alignments(event_log(sequences), *model)
    return [alignment["fitness"] for alignment in found]
