from types import SimpleNamespace

import pytest

from devmem import Buffer, DataTypeError, mr
from tests.support import RecordingResource


def test_a_resource_is_found_in_three_ways_in_order():
    itself, member, queried = RecordingResource(), RecordingResource(), RecordingResource()
    holder = SimpleNamespace(query={mr.get_memory_resource: queried}.get)
    assert mr.get_memory_resource(holder) is queried
    holder.get_memory_resource = itself.get_memory_resource = lambda: member
    assert mr.get_memory_resource(holder) is member
    assert mr.get_memory_resource(itself) is itself
    assert Buffer.alloc(1, "uint8", holder).resource is member


def test_the_base_class_answers_the_query():
    resource = mr.HostResource()
    assert mr.get_memory_resource(SimpleNamespace(query=resource.query)) is resource
    assert resource.query("anything else") is None


@pytest.mark.parametrize(
    "source", [None, "cpu", mr.HostResource, SimpleNamespace(get_memory_resource=lambda: 1)]
)
def test_anything_else_is_refused(source):
    with pytest.raises(DataTypeError, match="not a memory resource"):
        mr.get_memory_resource(source)
