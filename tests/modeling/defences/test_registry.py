import subprocess
import sys

SITE_FORM = """
import sys, django
from modeling.defences import DEFENCES, Defence
from modeling.registry import Entry
DEFENCES["mine"] = Entry("Mine", "nowhere:Mine")
django.setup()
from exports.training.forms import TgapForm
assert ("mine", "Mine") in TgapForm.base_fields["methods"].choices
assert "torch" not in sys.modules
"""


def test_the_sites_form_lists_a_new_defence_without_importing_it_or_torch():
    done = subprocess.run([sys.executable, "-c", SITE_FORM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
