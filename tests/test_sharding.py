import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_contract_holds_on_two_devices():
    contract = Path(__file__).with_name("sharding_contract.py")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", str(contract)],
        env=os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
