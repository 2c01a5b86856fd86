import pytest
from pydantic import create_model

from distcomp import make_model
from distcomp.composition.registry import model_class
from distcomp.core.phrase import Relation
from distcomp.pipeline.config import Vocabulary
from distcomp.spaces.weighting import Weighting
from distcomp.store.keys import digest


@pytest.mark.parametrize("group", [Weighting, Vocabulary, Relation, model_class("rect.bld")])
def test_a_new_setting_enters_a_key_only_when_it_is_changed(group):
    later = create_model("Later", __base__=group, __module__=group.__module__, added=(int, 3))
    assert digest([later()]) == digest([later(added=3)]) == digest([group()])
    assert digest([later(added=4)]) != digest([group()])


def test_every_setting_of_a_users_model_is_keyed():
    mine = create_model("Mine", __base__=model_class("fadd"), __module__="mine", added=(int, 3))
    assert digest(mine()) != digest(make_model("fadd"))
