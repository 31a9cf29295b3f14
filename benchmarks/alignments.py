"""The Inductive Miner and alignments, from pm4py and from Ebi with r4pm, as peers for checking."""

import os
import tempfile
from itertools import islice
from pathlib import Path

os.environ["PM4PY_SHOW_PROGRESS_BAR"] = "False"

import pm4py
from pm4py.objects.log.obj import Event, EventLog, Trace
from pm4py.objects.petri_net.obj import Marking, PetriNet
from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to


def event_log(sequences):
    """`sequences` as pm4py holds them."""
    return EventLog([Trace([Event({"concept:name": s}) for s in case]) for case in sequences])


def mined(sequences, noise_threshold=0.0):
    """The Inductive Miner's process tree."""
    return pm4py.discover_process_tree_inductive(event_log(sequences), noise_threshold)


def fitness(tree, sequences):
    """The fitness of each sequence's optimal alignment with a process tree."""
    found = pm4py.conformance_diagnostics_alignments(event_log(sequences), tree)
    return [alignment["fitness"] for alignment in found]


def _net_of(text):
    """A labelled Petri net in Ebi's text form, as pm4py's net and its two markings."""
    lines = (line for line in text.splitlines()[1:] if not line.startswith("#"))
    places = [PetriNet.Place(str(i)) for i in range(int(next(lines)))]
    net, start = PetriNet(places=set(places)), Marking({p: 1 for p in places if int(next(lines))})
    for number in range(int(next(lines))):
        label = next(lines).partition("label ")[2] or None
        net.transitions.add(step := PetriNet.Transition(str(number), label))
        for place in islice(lines, int(next(lines))):
            add_arc_from_to(places[int(place)], step, net)
        for place in islice(lines, int(next(lines))):
            add_arc_from_to(step, places[int(place)], net)
    return net, start, Marking({place: 1 for place in places if not place.out_arcs})


def rust_aligner(sequences):
    """A call that aligns `sequences` by r4pm, with the net that Ebi mines at threshold 0.2."""
    import ebi
    import r4pm
    from pm4py.objects.log.exporter.xes.exporter import serialize

    xes = serialize(event_log(sequences))
    tree = ebi.discover_non_stochastic_inductive_miner_infrequent(xes.decode(), "0.2")
    net = r4pm.petri_net.from_pm4py(*_net_of(ebi.convert_labelled_petri_net(tree)))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "log.xes")).write_bytes(xes)
        log = r4pm.import_item("EventLog", str(path))
    variants = r4pm.bindings.log_to_activity_projection(log)
    return lambda: r4pm.bindings.align_variants(net, variants)
