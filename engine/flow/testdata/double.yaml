inputs:
  n: {type: integer}
steps:
  - name: twice
    set:
      n: ${{ n * 2 }}
