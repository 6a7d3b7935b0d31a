"""Run Vega's engine, as a program of its own: see `vega.py`.

Its input is JSON: null, to print the page's script; or a style and some figures, to print a JSON
list with each figure's SVG, and its PDF in base 64.
"""

import base64
import json
import sys

import vl_convert

if __name__ == "__main__":
    if (job := json.load(sys.stdin)) is None:
        bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # the stub is wrong
        sys.stdout.buffer.write(bundle.encode())
    else:
        svgs = [vl_convert.vegalite_to_svg(spec, config=job["config"]) for spec in job["figures"]]
        pdfs = [base64.b64encode(vl_convert.svg_to_pdf(svg)).decode() for svg in svgs]
        json.dump(list(zip(svgs, pdfs, strict=True)), sys.stdout)
