"""ci/demo, with the tool that is already built."""

from support import repairs
from support.tool import PREFIX, REPO, run
from support.wheels import only_wheel


def demo(*arguments, **options):
    return run(REPO / "ci/demo", *arguments, env={"TRUEWHEEL_PREFIX": PREFIX}, **options)


def test_the_example_is_computed_by_the_bundled_openblas(tmp_path):
    printed = demo(cwd=tmp_path).stdout
    assert "= 32.0" in printed
    assert "site-packages/blasdot.libs/libopenblas" in printed


def test_a_users_wheel_is_repaired_into_their_folder(tmp_path):
    chain = repairs.chain(tmp_path)
    demo(chain.wheel.relative_to(tmp_path), cwd=tmp_path)
    assert repairs.installed_value(only_wheel(tmp_path / "wheelhouse"), tmp_path, chain.system) == 42
    assert "absent.whl" in demo("absent.whl", cwd=tmp_path, status=2).stderr
