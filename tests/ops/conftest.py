from tests.api.conftest import heat, shop
from tests.dashboard.conftest import member, sign_in

__all__ = ["heat", "member", "shop", "sign_in"]
