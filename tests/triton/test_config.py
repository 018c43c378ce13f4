"""Every spelling of a value that would reach the shell is found."""

import pytest

from devmem import triton
from devmem.triton import _config as config
from devmem.triton._python_backend import repository


@pytest.mark.parametrize(
    "text",
    [
        'instance_group { rate_limiter { priority: 1 } name: "a b" }',
        'instance_group [{name: "a"}, {gpus: [0, 1] name: "a" " b"}]',
        "instance_group: < name: 'a' # }\n '\\040b' >",
        'name: "}" default_model_filename : "a\\x20b"',
        'runtime: "a b"',
        'parameters [{key: "a"}, {value {string_value: "/a b"} key: "EXECUTION" "_ENV\\137PATH"}]',
        '{"instanceGroup": [{"name": "a b"}]}',
        '{"default_model_filename": "a\\u0020b", "default_model_filename": "a"}',
        '{"parameters": {"EXECUTION_ENV_PATH": {"stringValue": "/a b"}}}',
    ],
)
def test_a_space_is_found(text):
    read = config.from_json if text.startswith("{") else config.from_text
    with pytest.raises(triton.InvalidArgumentError, match="a b"):
        repository.check_config(read(text), None)


@pytest.mark.parametrize(
    "text",
    [
        '# default_model_filename: "my model.py"',
        'input [{name: "a b"}] instance_group [{name: "a"}] output {name: "c d"}',
        'parameters {key: "other" value {string_value: "instance_group {name: \'a b\'}"}}',
        'parameters {key: "EXECUTION_ENV_PATH" value {string_value: "/a b.tar.gz"}}',
        "} > { [",
    ],
)
def test_a_space_that_no_shell_sees_is_allowed(text):
    assert repository.check_config(config.from_text(text), None) is None
