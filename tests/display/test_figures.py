from matplotlib import rc_context

import bl_verify


def test_a_pdf_has_no_type_3_fonts(tmp_path):
    with rc_context({"pdf.fonttype": 3}):
        bl_verify.hooker_williams([0.5, 0.9], delta=0.2, plot=tmp_path / "x.pdf")
    written = (tmp_path / "x.pdf").read_bytes()
    assert b"/Type3" not in written
    assert b"/FontFile2" in written
