import shutil
from pathlib import Path

from tests.support.programs import TERRAFORM, need, run
from tests.support.served import eventually


def test_terraform_creates_updates_and_destroys_a_stack_with_no_lasting_difference(folder, cloud):
    need(
        TERRAFORM.exists(), "Terraform from conda-forge: install micromamba, then make test-clients"
    )
    shutil.copy(Path(__file__).parent / "terraform/main.tf", folder)

    def terraform(*arguments, word="hello"):
        settings = {"CHECKPOINT_DISABLE": "1", "TF_VAR_word": word}
        return run(TERRAFORM / "bin/terraform", *arguments, "-no-color", folder=folder, **settings)

    terraform("init", f"-plugin-dir={TERRAFORM / 'plugins'}")
    assert 'said = "hello"' in terraform("apply", "-auto-approve")
    terraform("plan", "-detailed-exitcode")

    terraform("apply", "-auto-approve", word="bye")
    # The provider waits for a create and a delete, but not for an update.
    eventually(lambda: cloud.get_stack("terraformed").status != "UPDATE_IN_PROGRESS")
    stack = cloud.get_stack("terraformed")
    assert (stack.status, stack.outputs[0]["output_value"]) == ("UPDATE_COMPLETE", "bye")

    terraform("destroy", "-auto-approve")
    assert cloud.get_stack("terraformed") is None
