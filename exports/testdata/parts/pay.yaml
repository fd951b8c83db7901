inputs:
  amount: {type: number, default: 1}
steps:
  - name: charge
    task: echo
    with: {amount: "${{ amount }}", password: literal-password}
    into: receipt
result: ${{ receipt.amount }}
