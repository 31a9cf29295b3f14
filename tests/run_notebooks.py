"""Execute every notebook. Offline, skip the two that need a download, and say so."""

import subprocess
import sys

import activitygrammar as ag

NEEDS = {"02_event_log": ag.datasets.RECEIPT, "03_birdsong": ag.datasets.FINCH}


def out_of_reach():
    for notebook, download in NEEDS.items():
        try:
            download.fetch()
        except ag.InputError as error:
            print(f"Skipping tutorials/{notebook}: {error}", flush=True)
            yield notebook


if __name__ == "__main__":
    skipped = "|".join(["^[_.]", *out_of_reach()])
    sys.exit(subprocess.call(["nbdev-test", "--skip-file-re", skipped]))
