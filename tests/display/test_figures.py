from matplotlib import rc_context

from bl_verify.display.figures import new_figure, save_figure


def test_a_pdf_has_no_type_3_fonts(tmp_path):
    with rc_context({"pdf.fonttype": 3}):
        figure = new_figure(2, 2)
        figure.suptitle(r"Łukasiewicz $\gamma^2$")
        save_figure(figure, tmp_path / "x.pdf")
    written = (tmp_path / "x.pdf").read_bytes()
    assert b"/Type3" not in written
    assert b"/FontFile2" in written
