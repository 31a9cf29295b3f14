project:
  type: website

format:
  html:
    theme: cosmo
    css: styles.css
    toc: true
    # MathML needs no script, so equations show offline.
    html-math-method: mathml
    highlight-style: a11y
    grid:
      sidebar-width: 290px
      body-width: 900px
      margin-width: 210px

website:
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    contents:
      - text: Home
        href: index.ipynb
      - section: Tutorials
        contents: tutorials/*.ipynb
      - section: Activity grammars
        contents: activity/*.ipynb
      - section: Patchwork parsing
        contents: patchwork/*.ipynb
      - section: Language
        contents: language/*.ipynb
      - section: Core
        contents: core/*.ipynb
      - section: The front door
        contents: /[0-9]*.ipynb
      - section: Reference
        contents: reference/*.ipynb

# nbdev writes this file, from pyproject.toml.
metadata-files: [nbdev.yml]
