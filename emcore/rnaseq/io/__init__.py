"""The files of RNA-seq: salmon's, kallisto's, GTF, tables, and transcripts with reads."""
