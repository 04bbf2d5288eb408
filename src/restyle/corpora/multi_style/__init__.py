"""Making a multi-style set as in appendix A of the SynDec paper: select lines, expand them, review the sheet.

`selection` and `expansion` import torch; the other modules do not.
"""
