import pytest

from recolink.errors import RecolinkError
from recolink.sources.pairs import read_names
from recolink.storage import Location
from recolink.training.abbreviator_examples import file_pairs


@pytest.mark.parametrize(
    "text",
    [
        "北京大学\t北大\n黄果树瀑布\t\n",
        "\ufeff全称,简称\r\n\r\n北京大学,北大\r\n黄果树瀑布,\r\n",
        "简称,全称,\n北大,北京大学,\n,黄果树瀑布,\n",
        "Abbreviation;Full name;Note\n北大;北京大学;x\n黄果树瀑布;黄果树瀑布;\n",
        "\ufeff北大: 北京/ns 大学/n \r\nn: 黄果树/ns 瀑布/n \r\n",
        "北大: 北京/ns 大学/n\rn: 黄果树/ns 瀑布/n\r",
    ],
)
def test_forms_of_a_pairs_file(tmp_path, text):
    (tmp_path / "pairs").write_text(text, "utf-8", newline="")
    pairs, rejects = file_pairs([str(tmp_path / "pairs")])
    assert [(pair.name, pair.abbreviation or pair.name) for pair in pairs] == [
        ("北京大学", "北大"),
        ("黄果树瀑布",) * 2,
    ]
    assert not rejects


def test_a_pair_that_cannot_be_learned_is_kept_with_its_reason(tmp_path):
    (tmp_path / "pairs").write_text("北京大学\t北大\n上海市\t沪上\n南京大学\t南大\n", "utf-8")
    (reject,) = file_pairs([str(tmp_path / "pairs")])[1]
    assert reject[1:] == ("line 2", "not a subsequence", "上海市\t沪上")


def test_swapped_columns_are_refused(tmp_path):
    (tmp_path / "pairs").write_text("北大\t北京大学\n", "utf-8")
    with pytest.raises(RecolinkError, match="a full name and then its abbreviation"):
        file_pairs([str(tmp_path / "pairs")])


def test_names(tmp_path):
    (tmp_path / "names").write_text("\ufeff北京大学 \r\n\r\n鑫泰, 瑞驰公司\t鑫泰\r\n", "utf-8", newline="")
    assert list(read_names(Location.of(tmp_path / "names"))) == ["北京大学", "鑫泰, 瑞驰公司"]
