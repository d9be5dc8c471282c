# The labs' examples. Each holds a scenario (emcore/labs/*/scenario.py); a lab opens on its first.
# The app refers to an example by its id, so a title can be reworded.

- id: five-reads
  title: Pachter's five reads
  about: Three transcripts of equal length and five reads, four of them shared. From Pachter, arXiv:1104.3889.
  scenario:
    lab: rnaseq
    data:
      kind: matrix
      names: [A, B, C]
      lengths: [149, 149, 149]
      read_length: 50
      reads: [a, b, c, d, e]
      fits: ["111", "011", "101", "100", "110"]
      counts: [1, 1, 1, 1, 1]

- id: three-isoforms
  title: A gene with three isoforms
  about: Reads simulated from three isoforms that share exons. B skips the middle exon, and C the last.
  scenario:
    lab: rnaseq
    data:
      kind: gene
      names: [A, B, C]
      exons: [240, 140, 220]
      has: ["111", "101", "110"]
      copies: [10, 60, 30]
      read_length: 60
      reads: 1000
      seed: 1

- id: unique-reads
  title: The simple model, with unique reads
  about: Every read fits one transcript, so α = X/N after one step. Equal reads do not mean equal molecules.
  scenario:
    lab: rnaseq
    data:
      {kind: matrix, names: [A, B], lengths: [149, 449], read_length: 50,
       reads: [a, b], fits: ["10", "01"], counts: [100, 100], truth: [80, 20]}

- id: steering
  title: Unique reads steer shared ones
  about: 30 and 10 unique reads pull the 60 shared ones to 3 against 1.
  scenario:
    lab: rnaseq
    data:
      {kind: matrix, names: [A, B], lengths: [149, 149], read_length: 50,
       reads: [a, b, c], fits: ["10", "01", "11"], counts: [30, 10, 60], truth: [75, 25]}

- id: nested
  title: An isoform with no read of its own
  about: A lies wholly inside B. Only their lengths show that half the molecules are A.
  scenario:
    lab: rnaseq
    data:
      {kind: matrix, names: [A, B], lengths: [149, 449], read_length: 50,
       reads: [a, b], fits: ["11", "01"], counts: [200, 300], truth: [50, 50]}

- id: slow
  title: Slow is not finished
  about: With 3,960 shared reads, EM needs 780 iterations. Try a larger ε.
  scenario:
    lab: rnaseq
    data:
      {kind: matrix, names: [A, B], lengths: [149, 149], read_length: 50,
       reads: [a, b, c], fits: ["10", "01", "11"], counts: [30, 10, 3960], truth: [75, 25]}

- id: undecided
  title: The data cannot decide
  about: Two skipped exons too far apart for one read to span. Different starts end at different, equally good answers.
  scenario:
    lab: rnaseq
    data:
      kind: matrix
      names: [A, B, C, D]
      lengths: [549, 449, 449, 349]
      read_length: 50
      reads: [a, b, c, d, e]
      fits: ["1111", "1100", "0011", "1010", "0101"]
      counts: [200, 75, 25, 75, 25]

- id: errors
  title: Reads with sequencing errors
  about: Three transcripts differ in a few letters. Each mismatch makes a read a tenth as likely, so reads have weights.
  scenario:
    lab: rnaseq
    data:
      kind: matrix
      names: [A, B, C]
      lengths: [149, 149, 149]
      read_length: 50
      reads: [a, b, c, d]
      fits: [[1, 0.1, 0.1], [0.1, 1, 0.01], [0.1, 0.01, 1], "110"]
      counts: [30, 12, 10, 18]

- id: ugt3a2
  title: "A real gene: UGT3A2"
  about: The three isoforms of a human glycosyltransferase (Ensembl GRCh38), with simulated 50-base reads from kallisto's test data.
  scenario: {lab: rnaseq, data: {kind: example, name: ugt3a2}}

- id: small-planted
  title: A small planted motif
  about: Each sequence hides one copy of an 8-letter word, with one letter changed.
  scenario:
    lab: motif
    data: {kind: planted, t: 10, n: 40, length: 8, mutations: 1, seed: 1415}
    width: 8
    pseudocount: 0.5

- id: by-hand
  title: Three sequences, by hand
  figure: Huang's Fig. 2
  about: >-
    Small enough to check on paper, and the size of Figure 2 in Huang's paper. The numbers are not the paper's:
    they are from MIT 6.047, lecture 10.
  scenario:
    lab: motif
    data: {kind: letters, names: [seq1, seq2, seq3], letters: [ACAGCA, AGGCAG, TCAGTC]}
    width: 3
    start:
      kind: pwm
      pwm: [[0.1, 0.4, 0.3, 0.2], [0.5, 0.2, 0.1, 0.2], [0.2, 0.1, 0.6, 0.1]]
      background: [0.25, 0.25, 0.25, 0.25]

- id: aligned
  title: A PWM from aligned sites
  figure: Huang's Fig. 1
  about: >-
    The sites are known, so one M-step counts the PWM, as in Figure 1 of Huang's paper. The numbers are not the
    paper's: these are made-up variants of TATAAT.
  scenario:
    lab: motif
    data:
      kind: letters
      names: [site1, site2, site3, site4, site5, site6, site7, site8, site9, site10]
      letters: [TATAAT, TAAAAT, TATACT, GATAAT, TATGAT, TACAAT, TATATT, TAGAAT, CATAAT, TATAAT]
    width: 6
    pseudocount: 0.25
    fit_background: false
    start:
      kind: pwm
      pwm: [[1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1]]
      background: [1, 1, 1, 1]

- id: challenge
  title: The (15,4) challenge
  about: 20 sequences of 600 letters. EM from one start rarely finds this motif, so try “Find the motif”.
  scenario:
    lab: motif
    data: {kind: planted, t: 20, n: 600, length: 15, mutations: 4, seed: 1}
    width: 15

- id: lexa
  title: "Real: LexA sites in E. coli"
  about: >-
    LexA binds CTG…CAG and holds the DNA-repair genes off. 150 bases upstream of 16 SOS genes:
    GenBank U00096.3, with gene coordinates from EcoCyc.
  scenario: {lab: motif, data: {kind: example, name: lexa}, width: 20, both_strands: true, pseudocount: 0.25}

- id: crp
  title: "Real: CRP sites in E. coli"
  about: >-
    CRP binds TGTGA…TCACA and turns genes on when glucose runs out. 100 bases around each of 30 sites:
    GenBank U00096.3, with sites from RegulonDB.
  scenario: {lab: motif, data: {kind: example, name: crp}, width: 22, both_strands: true, pseudocount: 0.25}

- id: shine-dalgarno
  title: "Real: Shine–Dalgarno sites"
  about: >-
    The ribosome pairs with AGGAGG just before a start codon. 25 bases upstream of 54 ribosomal-protein genes of
    E. coli: GenBank U00096.3, with gene coordinates from EcoCyc.
  scenario:
    {lab: motif, data: {kind: example, name: shine-dalgarno}, width: 6, model: zoops, pseudocount: 0.25,
     select_sites: true}

- id: splice-donors
  title: "Real: human splice donors"
  about: >-
    The spliceosome finds the start of an intron at CAG|GTAAGT. 40 bases around each of 100 donors:
    GenBank BA000025.2 and its annotation.
  scenario: {lab: motif, data: {kind: example, name: splice-donors}, width: 9, pseudocount: 0.25}

- id: hnf4a
  title: "Real: ChIP-seq peaks of HNF4A"
  about: >-
    100 bases at each of 300 places where HNF4A sits in liver cells, from ENCODE. It binds CAAAGTCCA, and “Search” finds
    the sites of a partner too.
  scenario:
    lab: motif
    data: {kind: example, name: hnf4a}
    width: 12
    model: zoops
    both_strands: true
    pseudocount: 0.25
    order: 1
    select_sites: true
    tol: 0.001
    left_open: [width, model, strands]
