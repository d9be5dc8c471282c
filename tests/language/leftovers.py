"""What counts as English in a text that should be Chinese."""

import re

# Names, symbols and formats, which a Chinese textbook keeps as they are.
KEPT = """emstep seq site kallisto salmon gibbs python numpy jupyter moodle excel genbank ensembl gencode biomart chip
pachter huang buhler tompa bailey elkan lawrence batzoglou lior ying shine dalgarno lexa coli ecocyc regulondb arxiv doi
kullback leibler log max exp english"""


def english_in(text):
    """Words with lower-case letters, apart from names of files and options, and a term's English in brackets."""
    text = re.sub(r"（ *[A-Za-z][^（）]*）|[\w/-]*[A-Za-z][._][A-Za-z][\w./-]*|--\w+", " ", text, flags=re.ASCII)
    words = re.findall(r"[A-Za-z]{3,}", text)
    return sorted({word for word in words if not word.isupper() and word.lower() not in KEPT.split()})
